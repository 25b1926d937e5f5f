"""The files of a course's systems: rosters, downloads of responses, and gradebooks. It knows no problems."""
