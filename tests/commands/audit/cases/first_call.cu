// The program's first call to CUDA is within a timer: after its baseline, before it, or alone.
#include "stopwatch.h"
#include "work.h"
#include <cstring>

static float total() {
    float sum = 0;
    for (int i = 0; i < 2 * N; i++) sum += settle(1.0f / (float)(i + 2));
    return sum;
}

int main(int, char **words) {
    Stopwatch cpu, gpu;
    int devices = 0;
    cpu.start();
    if (!strcmp(words[1], "before")) cudaGetDeviceCount(&devices);
    volatile float sum = strcmp(words[1], "alone") ? total() : 0;
    if (strcmp(words[1], "before")) cudaDeviceSynchronize();
    cpu.stop();

    float *x = warm_device();
    gpu.start();
    settle_all<<<N / BLOCK, BLOCK>>>(x);
    cudaDeviceSynchronize();
    gpu.stop();
    printf("%f ms, then %f ms; sum %g\n", cpu.ms(), gpu.ms(), sum);
}
