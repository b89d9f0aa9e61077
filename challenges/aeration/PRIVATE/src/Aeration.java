import java.util.Scanner;

public class Aeration {
    public static void main(String[] arguments) {
        Network network = new Network();
        Scanner input = new Scanner(System.in);
        while (input.hasNext()) {
            String command = input.next();
            if (command.equals("survey")) {
                network.survey();
                continue;
            }
            int room = input.nextInt();
            int value = input.nextInt();
            switch (command) {
                case "room":
                    network.add(new Room(room, value));
                    break;
                case "open":
                    network.open(new Duct(room, value));
                    break;
                case "shut":
                    network.shut(new Duct(room, value));
                    break;
                case "start":
                    network.room(room).start(value);
                    break;
                case "stop":
                    if (!network.room(room).stop(value)) {
                        System.out.println("no such fan");
                    }
                    break;
            }
        }
    }
}
