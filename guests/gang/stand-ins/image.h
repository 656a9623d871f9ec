/* Following small patches from one grey image to another. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define LEVELS 3

struct image {
    int width, height;
    float *pixels;
};

/* Each level is half as wide as the one before. */
struct pyramid {
    struct image levels[LEVELS];
};

struct pixel {
    float x, y;
};

struct pyramid pyramid_new(int width, int height);
void pyramid_fill(struct pyramid *pyramid, const uint8_t *grey);

/* Moves `place` from its patch in one image to the same patch in the next (Lucas and Kanade). */
bool follow(const struct pyramid *from, const struct pyramid *to, struct pixel *place);
/* The best corner of a square, if it has a good one (Shi and Tomasi). */
bool find_corner(const struct image *image, int left, int top, int side, struct pixel *corner);
/* How far to the left the patch lies in the right camera's image. */
bool find_disparity(const struct image *left, const struct image *right, struct pixel place,
                    float *disparity);
