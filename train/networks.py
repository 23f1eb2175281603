"""The descriptions of the six networks, in the order of training."""

from numbra.train.ball_networks import BALL_NETWORKS
from numbra.train.sudoku_networks import SUDOKU_NETWORKS

NETWORKS = BALL_NETWORKS | SUDOKU_NETWORKS
