public class Hot {
    static long steps(long n) {
        long count = 0;
        for (; n != 1; count++)
            n = n % 2 == 1 ? 3 * n + 1 : n / 2;
        return count;
    }

    public static void main(String[] arguments) {
        long total = 0;
        for (int i = 1; i < 1000000; i++)
            total += steps(i);
        System.out.println(total);
    }
}
