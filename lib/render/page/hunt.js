// The timeline of a hunt or a bisection.
