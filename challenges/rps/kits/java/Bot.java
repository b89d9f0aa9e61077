import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;

public class Bot {
    public static void main(String[] args) throws IOException {
        BufferedReader in = new BufferedReader(new InputStreamReader(System.in));
        int myId = Integer.parseInt(in.readLine());
        int bestOf = Integer.parseInt(in.readLine());
        String move = "R";
        while (true) {
            System.out.print(move + "\nD_FINISH\n");
            System.out.flush();
            String winner = in.readLine();
            String rivalsMove = in.readLine();
            if (rivalsMove == null) break;
            // Choose your next move here.
        }
    }
}
