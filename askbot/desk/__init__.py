"""What people may do and see: the only way into the loop. Start at `service.DeskService`."""
