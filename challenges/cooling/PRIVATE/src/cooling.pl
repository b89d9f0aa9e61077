#!/usr/bin/perl
# Cooling controller: assigns the coolant pumps to the zones that run hot.
# Temperatures are held in tenths of a degree Celsius, durations in minutes.
use strict;
use warnings;

my $WINDOW  = 3;
my $MARGIN  = 2;
my %MINUTES = (m => 1, h => 60);

my %zones;    # name => { name, limit, readings, temperature, hot }
my %wear;     # pump name => time run since its last service

sub parse_temperature {
    my ($text) = @_;
    my ($whole, $tenth) = $text =~ /^(-?\d+)(?:\.(\d))?$/;
    my $size = abs($whole) * 10 + ($tenth // 0);
    return $whole =~ /^-/ ? -$size : $size;
}

sub parse_duration {
    my ($text) = @_;
    my $minutes = 0;
    $minutes += $1 * $MINUTES{$2} while $text =~ /(\d+)([hm])/g;
    return $minutes;
}

sub format_temperature {
    my ($tenths) = @_;
    my $size = abs $tenths;
    return sprintf '%s%d.%d', $tenths < 0 ? '-' : '', $size / 10, $size % 10;
}

sub mean {
    my $sum = 0;
    $sum += $_ for @_;
    return int($sum / @_);
}

sub excess {
    my ($zone) = @_;
    return $zone->{temperature} - $zone->{limit};
}

sub update_state {
    my ($zone) = @_;
    if (excess($zone) > 0) {
        $zone->{hot} = 1;
    }
    elsif (excess($zone) <= -$MARGIN * 10) {
        $zone->{hot} = 0;
    }
}

sub add_zone {
    my ($name, $limit) = @_;
    $zones{$name} = {
        name     => $name,
        limit    => parse_temperature($limit),
        readings => [],
        hot      => 0,
    };
}

sub add_pump {
    my ($name, $duration) = @_;
    $wear{$name} = parse_duration($duration);
}

sub take_reading {
    my ($name, $text) = @_;
    my $zone     = $zones{$name} or return print "unknown zone $name\n";
    my $readings = $zone->{readings};
    push @$readings, parse_temperature($text);
    shift @$readings if @$readings > $WINDOW;
    $zone->{temperature} = mean(@$readings);
    update_state($zone);
    printf "%s %s %s\n", $name, format_temperature($zone->{temperature}),
        $zone->{hot} ? 'hot' : 'ok';
}

sub service_pump {
    my ($name) = @_;
    return print "unknown pump $name\n" unless exists $wear{$name};
    print "$name serviced after $wear{$name} min\n";
    $wear{$name} = 0;
}

sub run_pumps {
    my ($duration) = @_;
    my $minutes = parse_duration($duration);
    my @queue = sort { excess($b) <=> excess($a) or $a->{name} cmp $b->{name} }
        grep { $_->{hot} } values %zones;
    my @idle = sort { $wear{$a} <=> $wear{$b} or $a cmp $b } keys %wear;

    print "run $minutes min\n";
    for my $zone (@queue) {
        my $pump = shift @idle;
        if (defined $pump) {
            $wear{$pump} += $minutes;
            print "  $zone->{name}: $pump, wear $wear{$pump} min\n";
        }
        else {
            print "  $zone->{name}: no pump\n";
        }
    }
}

my %COMMANDS = (
    zone    => \&add_zone,
    pump    => \&add_pump,
    read    => \&take_reading,
    service => \&service_pump,
    run     => \&run_pumps,
);

while (my $line = <STDIN>) {
    my ($command, @arguments) = split ' ', $line;
    $COMMANDS{$command}->(@arguments) if defined $command;
}
