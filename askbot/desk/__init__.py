"""What people may do and see."""
