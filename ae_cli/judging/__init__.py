"""What checking, marking and variants share: how near is right, and what each known mistake gives."""
