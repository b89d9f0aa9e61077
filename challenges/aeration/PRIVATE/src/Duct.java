/** The duct between two rooms, whichever is named first. */
final class Duct {
    private final Integer low;
    private final Integer high;

    Duct(int one, int other) {
        low = Math.min(one, other);
        high = Math.max(one, other);
    }

    boolean touches(Integer room) {
        return low.equals(room) || high.equals(room);
    }

    Integer farEnd(Integer room) {
        return low.equals(room) ? high : low;
    }

    @Override
    public boolean equals(Object object) {
        if (!(object instanceof Duct)) {
            return false;
        }
        Duct other = (Duct) object;
        return low.equals(other.low) && high.equals(other.high);
    }

    public int hashCode() {
        return 31 * low + high;
    }
}
