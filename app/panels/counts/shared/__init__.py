"""What the panels of counts share."""
