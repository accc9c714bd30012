"""What turns one network model into another: other labels, other links, or hidden links."""
