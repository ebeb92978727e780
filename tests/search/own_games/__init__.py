"""Games in the styles that people write them, for the tests of the compiler."""
