from arena.tournament.dry_run import Checked as Checked  # forward
from arena.tournament.dry_run import check as check  # forward
