"""What a sub-daily run (IEVENT 1) does step by step. The soil, the plants and the aquifers still advance once a day."""
