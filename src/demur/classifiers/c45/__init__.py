"""This package builds C4.5's trees as Weka's J48 does.

Growing:

- The test with the highest gain ratio wins, among those whose gain is at least the average less
  0.001. The earlier column wins a tie.
- A category gives a branch. A column with at least 0.3 categories per training row stays out of the
  average, unless all are like that, but can still be chosen.
- A number gives two branches, at the cut of highest gain, which is charged log₂(cuts) / rows. Each
  side needs a tenth of the node's known rows per class, capped at 25, and `min_samples_leaf`. The
  threshold is the table's largest value that is not above the cut's midpoint.
- Gain comes from the known rows and is scaled by their share. For the ratio, the others count as
  one more branch. They then go down every branch, in fractions that follow the known rows.
- It stops at a node with one class, under twice `min_samples_leaf` rows, or no test that gains.

Pruning:

- A subtree that makes as many training errors as a single leaf would becomes that leaf.
- A leaf's errors are estimated by their upper confidence limit. The normal deviate is exact, as in
  J48, where Quinlan's program interpolates it.
- From the leaves up, a node becomes a leaf if that costs at most 0.1 estimated errors more than
  both keeping it and raising its heaviest child. Otherwise that child is raised if it costs at most
  0.1 more than keeping the node, and is pruned again with all the node's rows.

Predicting: a row gets its leaf's class shares, or those of the node at which its category is new.
Without the tested value, it gets the branches' answers, averaged by their training rows. The
categories and classes are those of the training rows, so a class without one has probability 0.
"""
