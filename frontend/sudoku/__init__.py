"""From a picture of a Sudoku to the crops of its 81 cells."""
