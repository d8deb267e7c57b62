float column(int lane) {
	return tile[lane][0];
}
void copy(float *out) {
	int lane = get_local_id(0);
	tile[lane][0] = lane;
	out[lane] = column(lane) * 2;
}
