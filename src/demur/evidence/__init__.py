"""Claims, the schemes that give evidence for them, and the tests."""
