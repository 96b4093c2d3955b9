import { findControlPlane } from './binaries';

/** Runs once, before the workers start, so that they do not race to install the control plane. */
export default function setUp() {
  const found = findControlPlane();
  if ('directory' in found) process.env.KUBEBUILDER_ASSETS = found.directory;
  else process.env.CONTROL_PLANE_MISSING = found.missing;
}
