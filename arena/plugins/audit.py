from arena.plugins.dependency_audit import Audit as Audit  # forward
