"""The values that the stages hand on: settings, table, condition, context and question."""
