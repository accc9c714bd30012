"""How each group fared, and which is worst off."""
