// A Vulkan driver that passes lavapipe off as NVIDIA card number CARD, of model MODEL.
// It prints a line when a device is opened. Layouts and constants follow vulkan_core.h.

#include <dlfcn.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

enum { DISCRETE_GPU = 2, ID_PROPERTIES = 1000071004, PCI_BUS_INFO = 1000212000 };

typedef struct { uint32_t api, driver, vendor, device, type; char name[256]; } Properties;
typedef struct { char name[256]; uint32_t version; } Extension;
typedef struct Link {
    uint32_t type;
    struct Link *next;
    union { Properties properties; uint8_t uuid[16]; uint32_t pci[4]; };
} Link;

static void (*real_properties)(void *, Properties *);
static void (*real_properties2)(void *, Link *);
static int (*real_extensions)(void *, const char *, uint32_t *, Extension *);
static int (*real_create_device)(void *, const void *, const void *, void **);

static void *lavapipe(const char *name) {
    return dlsym(dlopen("libvulkan_lvp.so", RTLD_NOW), name);
}

static void disguise(Properties *properties) {
    properties->vendor = 0x10de;
    properties->type = DISCRETE_GPU;
    strcpy(properties->name, "NVIDIA " MODEL);
}

static void get_properties(void *card, Properties *properties) {
    real_properties(card, properties);
    disguise(properties);
}

static void get_properties2(void *card, Link *link) {
    real_properties2(card, link);
    disguise(&link->properties);
    while ((link = link->next)) {
        if (link->type == ID_PROPERTIES) memset(link->uuid, 0xa0 + CARD, 16);
        if (link->type == PCI_BUS_INFO) memcpy(link->pci, (uint32_t[4]){0, 1 + CARD, 0, 0}, 16);
    }
}

static int list_extensions(void *card, const char *layer, uint32_t *count, Extension *extensions) {
    uint32_t room = *count;
    int result = real_extensions(card, layer, count, extensions);
    if (extensions && *count == room) return result;
    if (extensions) extensions[*count] = (Extension){"VK_EXT_pci_bus_info", 2};
    ++*count;
    return result;
}

static int create_device(void *card, const void *info, const void *allocator, void **device) {
    dprintf(1, "opened card %d\n", CARD);
    return real_create_device(card, info, allocator, device);
}

int vk_icdNegotiateLoaderICDInterfaceVersion(uint32_t *version) {
    if (*version > 5) *version = 5;
    return ((int (*)(uint32_t *))lavapipe(__func__))(version);
}

void *vk_icdGetPhysicalDeviceProcAddr(void *instance, const char *name) {
    return ((void *(*)(void *, const char *))lavapipe(__func__))(instance, name);
}

void *vk_icdGetInstanceProcAddr(void *instance, const char *name) {
    void *real = ((void *(*)(void *, const char *))lavapipe(__func__))(instance, name);
#define REPLACE(wanted, saved, ours) if (real && !strcmp(name, wanted)) return saved = real, ours;
    REPLACE("vkGetPhysicalDeviceProperties", real_properties, get_properties)
    REPLACE("vkGetPhysicalDeviceProperties2", real_properties2, get_properties2)
    REPLACE("vkGetPhysicalDeviceProperties2KHR", real_properties2, get_properties2)
    REPLACE("vkEnumerateDeviceExtensionProperties", real_extensions, list_extensions)
    REPLACE("vkCreateDevice", real_create_device, create_device)
    return real;
}
