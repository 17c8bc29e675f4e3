"""What people may do and see. `front.DeskService` acts; `status` needs only a ledger."""
