export * from './autoscaler';
export * from './objects';
export * from './pool';
export * from './selector';
