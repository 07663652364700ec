# A constant rate, even where the recipe has a scheduler.
