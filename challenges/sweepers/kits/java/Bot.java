import java.util.Scanner;

/** Wanders, and heads for its own ground once its trail is four panels long. It ignores its rivals. */
public class Bot {
    static class Robot {
        int dockX, dockY, x, y, wait, score;
    }

    static final int[] DX = {0, 1, 0, -1}, DY = {-1, 0, 1, 0};
    static int me, players, size, turns, pause, turn;
    static Robot[] robots;
    static String[] ground, trails;

    /** The distance along one axis, which wraps. */
    static int gap(int a, int b) {
        return Math.min(Math.abs(a - b), size - Math.abs(a - b));
    }

    static boolean blocked(int x, int y) {
        for (int id = 0; id < players; id++)
            if (id != me && gap(x, robots[id].dockX) <= 1 && gap(y, robots[id].dockY) <= 1) return true;
        return ground[y].charAt(x) == '#';
    }

    static int distanceHome(int x, int y) {
        int nearest = size;
        for (int b = 0; b < size; b++)
            for (int a = 0; a < size; a++)
                if (ground[b].charAt(a) == '0' + me) nearest = Math.min(nearest, gap(x, a) + gap(y, b));
        return nearest;
    }

    static char choose() {
        Robot robot = robots[me];
        if (robot.wait != 0) return 'X';
        boolean goingHome = String.join("", trails).chars().filter(mark -> mark == '0' + me).count() >= 4;
        char best = 'X';
        int lowest = Integer.MAX_VALUE;
        for (int i = 0; i < 4; i++) {
            int heading = (turn / 3 + turn / 20 + i) % 4;
            int x = (robot.x + DX[heading] + size) % size, y = (robot.y + DY[heading] + size) % size;
            int cost = goingHome ? distanceHome(x, y) : 0;
            if (!blocked(x, y) && cost < lowest) {
                best = "NESW".charAt(heading);
                lowest = cost;
            }
        }
        return best;
    }

    public static void main(String[] args) {
        Scanner in = new Scanner(System.in);
        if (!in.hasNextInt()) return;
        me = in.nextInt();
        players = in.nextInt();
        size = in.nextInt();
        turns = in.nextInt();
        pause = in.nextInt();
        robots = new Robot[players];
        ground = new String[size];
        trails = new String[size];
        for (int id = 0; id < players; id++) {
            robots[id] = new Robot();
            robots[id].dockX = in.nextInt();
            robots[id].dockY = in.nextInt();
        }
        while (in.hasNextInt()) {
            turn = in.nextInt();
            for (Robot robot : robots) {
                robot.x = in.nextInt();
                robot.y = in.nextInt();
                robot.wait = in.nextInt();
                robot.score = in.nextInt();
            }
            for (int y = 0; y < size; y++) ground[y] = in.next();
            for (int y = 0; y < size; y++) trails[y] = in.next();
            System.out.print(choose() + "\nD_FINISH\n");
            System.out.flush();
        }
    }
}
