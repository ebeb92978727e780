# An agent in Perl that plays the middle one of the legal moves.
use strict;
use warnings;
use JSON::PP;

$| = 1;    # Send each answer at once.

while (my $line = <STDIN>) {
    my @moves = @{ decode_json($line)->{legal_moves} };
    print $moves[ $#moves / 2 ], "\n";
}
