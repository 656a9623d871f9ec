/* A camera's pose, and finding it from where known points appear. */
#pragma once

#include "image.h"

struct vector {
    double x, y, z;
};

struct quaternion {
    struct vector axis;
    double w;
};

/* From the camera's frame (x right, y down, z ahead) to the world's. */
struct pose {
    struct quaternion rotation;
    struct vector position;
};

struct camera {
    double focal_length, centre_x, centre_y; /* in pixels */
    double baseline;                         /* in metres */
};

struct landmark {
    struct vector position;
    struct pixel seen;
};

struct vector triangulate(const struct camera *camera, const struct pose *pose, struct pixel seen,
                          double disparity);
/* How far from its sighting the landmark should have appeared, in pixels. */
double reprojection_error(const struct camera *camera, const struct pose *pose,
                          const struct landmark *landmark);
/* Improves the pose by Gauss-Newton steps, with Huber's weights against false sightings. */
void fit_pose(const struct camera *camera, struct pose *pose, const struct landmark *landmarks,
              int count);
