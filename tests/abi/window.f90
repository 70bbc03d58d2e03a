! Says whose window it has, for a CMake project in Fortran alone.
program window
    implicit none
    include 'mpif.h'
    integer(kind=MPI_ADDRESS_KIND) :: bytes, base
    integer :: win, info, status
    character(len=16) :: text
    logical :: found

    bytes = 16
    call MPI_Init(status)
    call MPI_Win_allocate(bytes, 1, MPI_INFO_NULL, MPI_COMM_WORLD, base, win, status)
    call MPI_Win_get_info(win, info, status)
    call MPI_Info_get(info, 'farside', len(text), text, found, status)
    if (found) print '(a)', "it is on Farside's window"
    call MPI_Win_free(win, status)
    call MPI_Finalize(status)
end program
