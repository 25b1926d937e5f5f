"""Results as a person reads them in a terminal. Users' text is always `Text`, never markup."""
