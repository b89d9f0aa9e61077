import sys

my_id = int(input())
best_of = int(input())
move = "R"
while True:
    sys.stdout.write(f"{move}\nD_FINISH\n")
    sys.stdout.flush()
    winner = sys.stdin.readline()
    rivals_move = sys.stdin.readline().strip()
    if not winner:
        break
    # Choose your next move here.
