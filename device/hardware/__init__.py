"""The motor board, camera and carousel, and the doctor that checks them."""
