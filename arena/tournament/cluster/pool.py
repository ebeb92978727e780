from arena.tournament.cluster.client import ClusterPool as ClusterPool  # forward
