#ifndef FAIR_TEST_DEVICES_H
#define FAIR_TEST_DEVICES_H

/* These hold for every fairspeed that the test runs afterwards. */
void use_test_workloads(void); /* those in the build tree's tests/workloads */
void use_device_double(void);  /* and the test workloads */
void use_no_device(void);

/* For SUITE_NEEDS: NULL if there is one, or why there is none. */
const char *gpu_missing(void); /* a real one */
const char *nvcc_missing(void);

#endif
