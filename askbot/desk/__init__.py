"""What people may do and see. `front.FrontDesk` acts; `status` needs only a ledger."""
