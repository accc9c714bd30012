"""Files and named data sets in; one typed history or table of ratings out, with a load report."""
