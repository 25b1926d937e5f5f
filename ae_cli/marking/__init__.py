"""Reading a student's typed answers, and the verdict on each. It knows no class, and keeps no record."""
