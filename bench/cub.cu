/* prange's own scan, filter and argmin kernels beside NVIDIA's CUB, on device memory at size `large`.

       for name in scan filter argmin; do prange --backend=cuda gcc -O2 -c $name/kernel.c -o $name.o; done
       nvcc -O3 -std=c++17 -arch=native -c cub.cu
       prange --backend=cuda g++ cub.o scan.o filter.o argmin.o -o cub && ./cub

   Each call ends with its result on the host. CUB's workspace is allocated beforehand. Exits 1 if the answers differ. */

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cub/cub.cuh>
#include <thrust/device_vector.h>
#include <thrust/equal.h>
#include <thrust/tabulate.h>

extern "C" {
void scan(long n, const double *x, double *total);
long filter(long n, float limit, const float *x, float *kept);
long argmin(long n, const float *x);
}

template <class T> using Array = thrust::device_vector<T>;

enum { CALLS = 51, WORKSPACE_BYTES = 1 << 26 };

/* Multiples of 2^-20 below 1, so that sums are exact in any order. */
struct Scrambled {
    __device__ float operator()(long i) const { return (float)((i + 1) * 0x9e3779b97f4a7c15UL >> 44) / (1 << 20); }
};

struct IsSmall {
    __device__ bool operator()(float x) const { return x < 0.5f; }
};

template <class T> static T *start(Array<T> &array) { return thrust::raw_pointer_cast(array.data()); }

template <class T> static Array<T> input(long n)
{
    Array<T> x(n);
    thrust::tabulate(x.begin(), x.end(), Scrambled());
    return x;
}

template <class Call> static double median_ms(Call call)
{
    double times[CALLS];
    for (double &time : times) {
        auto begin = std::chrono::steady_clock::now();
        call();
        cudaDeviceSynchronize();
        time = std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - begin).count();
    }
    std::sort(times, times + CALLS);
    return times[CALLS / 2];
}

template <class Ours, class Theirs, class Agree> static bool race(const char *name, Ours ours, Theirs theirs, Agree agree)
{
    double our_ms = median_ms(ours), their_ms = median_ms(theirs);
    bool is_right = agree();
    printf("%-8s prange %.3f ms, CUB %.3f ms%s\n", name, our_ms, their_ms, is_right ? "" : ": WRONG");
    return is_right;
}

static bool race_scan(int n, void *workspace, size_t bytes)
{
    Array<double> x = input<double>(n), ours(n), theirs(n);
    return race(
        "scan", [&] { scan(n, start(x), start(ours)); },
        [&] { cub::DeviceScan::InclusiveSum(workspace, bytes, start(x), start(theirs), n); },
        [&] { return ours == theirs; });
}

static bool race_filter(int n, void *workspace, size_t bytes)
{
    Array<float> x = input<float>(n), ours(n), theirs(n);
    Array<int> count(1);
    long our_count = 0, their_count = 0;
    return race(
        "filter", [&] { our_count = filter(n, 0.5f, start(x), start(ours)); },
        [&] {
            cub::DeviceSelect::If(workspace, bytes, start(x), start(theirs), start(count), n, IsSmall());
            their_count = count[0];
        },
        [&] { return our_count == their_count && ours == theirs; });
}

static bool race_argmin(int n, void *workspace, size_t bytes)
{
    Array<float> x = input<float>(n), least(1);
    Array<long> at(1);
    long ours = 0, theirs = 0;
    return race(
        "argmin", [&] { ours = argmin(n, start(x)); },
        [&] {
            cub::DeviceReduce::ArgMin(workspace, bytes, start(x), start(least), start(at), n);
            theirs = at[0];
        },
        [&] { return ours == theirs; });
}

int main()
{
    Array<char> workspace(WORKSPACE_BYTES);
    bool is_right = race_scan(80000000, start(workspace), WORKSPACE_BYTES);
    is_right &= race_filter(100000000, start(workspace), WORKSPACE_BYTES);
    is_right &= race_argmin(300000000, start(workspace), WORKSPACE_BYTES);
    return !is_right;
}
