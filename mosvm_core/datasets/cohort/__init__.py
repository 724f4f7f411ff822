"""Who is in the data: IDs, labels, joins and checks."""
