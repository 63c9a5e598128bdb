// A recursive function that keeps to the stretch its arguments name may rearrange the iteration's own row.
// gpu: optional
#include <stdio.h>
#include <string.h>

enum { ROWS = 40, WIDTH = 16 };
static int table[ROWS * WIDTH + 1], medians[ROWS];

static void show(const char *name) {
    unsigned digest = 0;
    for (int i = 0; i <= ROWS * WIDTH; i++) digest = digest * 31 + table[i] + medians[i % ROWS], table[i] = i * 7919 % 101;
    printf("%s %u\n", name, digest);
}

static void swap(int *a, int *b) {
    int held = *a;
    *a = *b, *b = held;
}

static int partition(int *v, int low, int high) {
    int at = low;
    for (int j = low; j < high; j++)
        if (v[j] < v[high]) swap(&v[at++], &v[j]);
    swap(&v[at], &v[high]);
    return at;
}

static void quicksort(int *v, int low, int high) {
    if (low >= high) return;
    int middle = partition(v, low, high);
    quicksort(v, low, middle - 1);
    quicksort(v, middle + 1, high);
}

static void merge_sort(int *v, int n) {
    if (n < 2) return;
    int half = n / 2, left[half], i = 0, j = half, k = 0;
    merge_sort(v, half);
    merge_sort(v + half, n - half);
    memcpy(left, v, sizeof left);
    while (i < half && j < n) v[k++] = left[i] <= v[j] ? left[i++] : v[j++];
    while (i < half) v[k++] = left[i++];
}

static void merge_sort_beside(int *v, int *spare, int first, int end) {
    if (end - first < 2) return;
    int middle = (first + end) / 2, i = first, j = middle, k = first;
    merge_sort_beside(v, spare, first, middle);
    merge_sort_beside(v, spare, middle, end);
    while (i < middle && j < end)
        if (v[i] <= v[j]) spare[k++] = v[i++];
        else spare[k++] = v[j++];
    while (i < middle) spare[k++] = v[i++];
    while (j < end) spare[k++] = v[j++];
    for (k = first; k < end; k++) v[k] = spare[k];
}

// It also writes the element after the n that it is given.
static void spill(int *v, int n) {
    if (n < 1) return;
    v[n] = v[0] + n;
    spill(v, n - 1);
}

static void recursive(int rows, int width, int stride, int *v) {
#pragma prange
    for (int i = 0; i < rows; i++) // expect: guarded
        quicksort(v + i * stride, 0, width - 1);
    show("quicksort");
#pragma prange
    for (int i = 0; i < rows; i++) // expect: guarded
        merge_sort(v + i * stride, width);
    show("merge sort");
    static int spare[ROWS * WIDTH];
#pragma prange
    for (int i = 0; i < rows; i++) // expect: guarded
        merge_sort_beside(v, spare, i * stride, i * stride + width);
    show("merge sort with a second array");
#pragma prange
    for (int i = 0; i < rows; i++) // expect: any
        spill(v + i * stride, width);
    show("spill");
}

static void iterative(int rows, int width, int *v) {
#pragma prange
    for (int i = 0; i < rows; i++) { // expect: parallel
        int *row = v + i * width;
        for (int gap = width / 2; gap > 0; gap /= 2)
            for (int j = gap; j < width; j++)
                for (int k = j; k >= gap && row[k - gap] > row[k]; k -= gap) swap(row + k, row + k - gap);
    }
    show("Shell sort");
#pragma prange
    for (int i = 0; i < rows; i++) { // expect: parallel
        int *row = v + i * width, low = 0, high = width - 1;
        while (low < high) {
            int at = partition(row, low, high);
            if (at == width / 2) break;
            if (at < width / 2) low = at + 1;
            else high = at - 1;
        }
        medians[i] = row[width / 2];
    }
    show("quickselect");
}

// Only the data keep its subscripts inside the stretch.
static void hoare(int *v, int low, int high) {
    int i = low, j = high, pivot = v[(low + high) / 2];
    while (i <= j) {
        while (v[i] < pivot) i++;
        while (v[j] > pivot) j--;
        if (i <= j) swap(&v[i++], &v[j--]);
    }
    if (low < j) hoare(v, low, j);
    if (i < high) hoare(v, i, high);
}

static void mark(int *v, int key) {
    if (key) v[key % WIDTH] = key, mark(v, key / 2);
}

// An object that is filled whole is private, whatever part a call then touches.
static void in_scratch(int filled) {
    int window[WIDTH] = {0}, unread[WIDTH], marks[WIDTH] = {0};
#pragma prange
    for (int i = 0; i < ROWS; i++) { // expect: guarded
        memcpy(window, table + i * WIDTH, filled * sizeof *window);
        hoare(window, 0, WIDTH - 1);
        medians[i] = window[WIDTH / 2];
    }
    show("Hoare");
#pragma prange
    for (int i = 0; i < ROWS; i++) // expect: any
        mark(unread, table[i]);
#pragma prange
    for (int i = 0; i < ROWS; i++) { // expect: unsafe
        mark(marks, table[i]);
        medians[i] = marks[3];
    }
    show("marks");
}

int main(void) {
    show("start");
    recursive(ROWS, WIDTH, WIDTH, table);
    recursive(ROWS, WIDTH, WIDTH - 1, table);
    iterative(ROWS, WIDTH, table);
    in_scratch(WIDTH), in_scratch(WIDTH - 1);
}
