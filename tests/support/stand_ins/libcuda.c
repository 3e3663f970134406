// CUDA's driver, as far as sdfcanvas calls it. Its memory is only addresses, and its kernels are only counted.
//
// STAND_IN_DEVICES has the card of each device, as in "20". A test reads and sets the variables below with ctypes.
// With OLD defined, it is a driver from before CUDA 12.5.

#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

_Atomic int started, kernels_queued, kernels_done, mappings, imports, events, contexts, failure;
// The function that returns `failure`.
char failing[64];

static _Thread_local int current = -1, pushed;

#define MAY_FAIL if (!strcmp(failing, __func__)) return failure;
#define IN_CONTEXT MAY_FAIL if (!pushed) abort();

// What torch.cuda.set_device does.
void set_device(int device) { started = 1, current = device; }

static void wait_for_kernels(void) {
    for (int queued = kernels_queued; kernels_done < queued;) usleep(1000);
}

int cuGetErrorName(int code, const char **name) {
    *name = code == 46 ? "CUDA_ERROR_DEVICE_UNAVAILABLE" : NULL;
    return !*name;
}

int cuInit(unsigned flags) { MAY_FAIL started = 1; return 0; }
int cuDeviceGetCount(int *count) { MAY_FAIL *count = strlen(getenv("STAND_IN_DEVICES")); return 0; }
int cuDeviceGet(int *device, int ordinal) { MAY_FAIL *device = ordinal; return 0; }
int cuCtxGetDevice(int *device) { *device = current; return !started ? 3 : current < 0 ? 201 : 0; }

int cuDeviceGetUuid(uint8_t *uuid, int device) {
    MAY_FAIL memset(uuid, 0xa0 + getenv("STAND_IN_DEVICES")[device] - '0', 16);
    return 0;
}

int cuDevicePrimaryCtxRetain(intptr_t *context, int device) { MAY_FAIL contexts++, *context = 1 + device; return 0; }
int cuDevicePrimaryCtxRelease_v2(int device) { contexts--; return 0; }
int cuCtxPushCurrent_v2(intptr_t context) { MAY_FAIL pushed++; return 0; }
int cuCtxPopCurrent_v2(intptr_t *context) { pushed--; return 0; }
int cuThreadExchangeStreamCaptureMode(int *mode) { return 0; }
int cuCtxSynchronize(void) { IN_CONTEXT wait_for_kernels(); return 0; }

int cuEventCreate(int **event, unsigned flags) { IN_CONTEXT events++, *event = calloc(1, sizeof(int)); return 0; }
int cuEventQuery(int *event) { IN_CONTEXT return kernels_done < *event ? 600 : 0; }
int cuEventDestroy_v2(int *event) { events--, free(event); return 0; }
#ifndef OLD
int cuCtxRecordEvent(intptr_t context, int *event) { MAY_FAIL *event = kernels_queued; return 0; }
#endif

int cuImportExternalMemory(intptr_t *memory, const int *description) {
    IN_CONTEXT close(description[2]);
    *memory = ++imports;
    return 0;
}

int cuExternalMemoryGetMappedBuffer(uint64_t *address, intptr_t memory, const void *description) {
    static _Atomic uint64_t made;
    IN_CONTEXT mappings++, *address = ++made << 32;
    return 0;
}

int cuMemFree_v2(uint64_t address) { IN_CONTEXT wait_for_kernels(); mappings -= address != 0; return 0; }
int cuDestroyExternalMemory(intptr_t memory) { IN_CONTEXT imports--; return 0; }
int cuMemcpyDtoH_v2(void *host, uint64_t address, size_t bytes) { IN_CONTEXT memset(host, 0, bytes); return 0; }
