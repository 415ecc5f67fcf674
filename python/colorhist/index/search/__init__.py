"""The questions that an index answers, and the selection of rows that they all take."""
