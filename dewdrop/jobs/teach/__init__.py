"""Teaching: from a user's examples to a lesson, which is a small plan that overrules what was learned."""
