"""Work on a reference genome: training sets from peaks, score tracks and variant effects."""
