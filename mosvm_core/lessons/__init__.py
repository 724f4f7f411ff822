"""Small simulated experiments for the Learn page. They are seeded, so all visitors share their caches."""
