<?php
// The shelf of the pantry: first to spoil, first out.

class Pantry
{
    private array $lots = [];

    public function store(string $code, string $food, int $portions, int $day): void
    {
        $place = count(array_filter($this->lots, fn($lot) => $lot['day'] <= $day));
        array_splice($this->lots, $place, 0, [compact('code', 'food', 'portions', 'day')]);
    }

    public function serve(string $food, int $wanted): void
    {
        $lots = $this->lots;
        foreach ($lots as &$lot) {
            if ($lot['food'] === $food && $wanted > 0) {
                $taken = min($wanted, $lot['portions']);
                $lot['portions'] -= $taken;
                $wanted -= $taken;
                echo "served $taken from {$lot['code']}\n";
            }
        }
        if ($wanted > 0) {
            echo "short of $wanted $food\n";
        }
        $this->lots = [];
        foreach ($lots as $lot) {
            if ($lot['portions'] > 0) {
                $this->lots[] = $lot;
            }
        }
    }

    private function placeOf(string $code): ?int
    {
        foreach ($this->lots as $place => $lot) {
            if ($lot['code'] == $code) {
                return $place;
            }
        }
        return null;
    }

    public function recall(string $code): void
    {
        $place = $this->placeOf($code);
        if (!$place) {
            echo "no lot $code\n";
            return;
        }
        [$lot] = array_splice($this->lots, $place, 1);
        echo "recalled {$lot['portions']} {$lot['food']}\n";
    }

    public function today(int $day): void
    {
        while ($this->lots && $this->lots[0]['day'] < $day) {
            echo 'spoiled ', array_shift($this->lots)['code'], "\n";
        }
    }

    public function list(): void
    {
        foreach ($this->lots as $lot) {
            echo "{$lot['code']} {$lot['food']} {$lot['portions']} until {$lot['day']}\n";
        }
        echo 'portions: ', array_sum(array_column($this->lots, 'portions')), "\n";
    }
}

$pantry = new Pantry();
while (($line = fgets(STDIN)) !== false) {
    $words = preg_split('/\s+/', $line, -1, PREG_SPLIT_NO_EMPTY);
    if ($words) {
        $command = array_shift($words);
        $pantry->$command(...$words);
    }
}
