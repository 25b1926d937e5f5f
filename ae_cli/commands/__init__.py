"""What each command does with a solution. None of them knows what the quantities mean."""
