/* What carriers need of the MPI library before it starts. win.h says what a carrier is. */
#ifndef FARSIDE_API_CARRIER_H
#define FARSIDE_API_CARRIER_H

/* Sees that the library will load the component that makes them. Call before MPI_Init. */
void fs_carriers_allow(void);

#endif
