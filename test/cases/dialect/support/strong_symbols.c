int scale = 7;
int scaled_elsewhere(int x) { return scale * x; }

int hook(int x) {
    static int calls;
    return x + calls++;
}
