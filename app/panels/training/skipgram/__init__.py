"""Skip-gram and CBOW, one gradient step at a time."""
