"""Array routines that know nothing about words."""
