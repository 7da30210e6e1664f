# The sandbox's end of a forwarded port, with only what Debian's perl-base has. forwarding.py describes the frames.
use strict;
use Socket qw(:DEFAULT IPPROTO_TCP TCP_NODELAY);

my ($READY, $OPEN, $DATA, $END, $CLOSE, $ACK) = 0 .. 5;
my ($port, $max_connections, $window, $size) = @ARGV;
my ($received, $count, %connections) = ("", 0);
# Under this name it survives an agent's `pkill perl`.
$0 = "evalhub-port";
$SIG{PIPE} = "IGNORE";
binmode $_ for *STDIN, *STDOUT;
$| = 1;

sub tell_host {
    my ($kind, $number, $data) = @_;
    print pack("C N N/a*", $kind, $number, $data // "") or exit;
}

sub read_client {
    my ($connection) = @_;
    my $length = sysread $connection->{client}, my $data, $size;
    $connection->{is_reading} = $length;
    $connection->{credit}--;
    tell_host($length ? $DATA : defined $length ? $END : $CLOSE, $connection->{number}, $data);
}

sub write_client {
    my ($connection) = @_;
    my ($kind, $data) = @{ shift @{ $connection->{frames} } };
    return delete $connections{ $connection->{number} } if $kind == $CLOSE;
    return shutdown $connection->{client}, 1 if $kind == $END;
    my $sent = send $connection->{client}, $data, MSG_DONTWAIT;
    return tell_host($CLOSE, $connection->{number}) unless defined $sent or $!{EAGAIN};
    return tell_host($ACK, $connection->{number}) if $sent == length $data;
    unshift @{ $connection->{frames} }, [$kind, substr $data, $sent];
}

socket my $listener, PF_INET, SOCK_STREAM, 0 or die $!;
setsockopt $listener, SOL_SOCKET, SO_REUSEADDR, 1;
bind $listener, pack_sockaddr_in($port, INADDR_LOOPBACK) or die $!;
listen $listener, 1024 or die $!;
tell_host($READY, (unpack_sockaddr_in getsockname $listener)[0]);

while (1) {
    my ($readable, $writable) = ("", "");
    vec($readable, 0, 1) = 1;
    vec($readable, fileno $listener, 1) = 1 if keys %connections < $max_connections;
    my @open = values %connections;
    for (@open) {
        vec($readable, fileno $_->{client}, 1) = 1 if $_->{is_reading} and $_->{credit};
        vec($writable, fileno $_->{client}, 1) = 1 if @{ $_->{frames} };
    }
    next if select($readable, $writable, undef, undef) < 0;
    for (@open) {
        read_client($_) if vec $readable, fileno $_->{client}, 1;
        write_client($_) if vec $writable, fileno $_->{client}, 1;
    }
    if (vec $readable, fileno $listener, 1 and accept my $client, $listener) {
        binmode $client;
        setsockopt $client, IPPROTO_TCP, TCP_NODELAY, 1;
        $count++;
        $connections{$count} = { number => $count, client => $client, credit => $window, is_reading => 1, frames => [] };
        tell_host($OPEN, $count);
    }
    next unless vec $readable, 0, 1;
    sysread STDIN, $received, 4 * $size, length $received or exit;
    while (length $received >= 9) {
        my ($kind, $number, $length) = unpack "C N N", $received;
        last if length $received < 9 + $length;
        my $data = substr substr($received, 0, 9 + $length, ""), 9;
        if ($kind == $ACK) { $connections{$number}{credit}++ }
        else { push @{ $connections{$number}{frames} }, [$kind, $data] }
    }
}
