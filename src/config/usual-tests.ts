/** What `proof.tests` is when it is not set. */
export const USUAL_TESTS = [
  '**/{test,tests,Tests,__tests__,spec,specs,e2e,testdata,test-data,test_data,__snapshots__,__mocks__,__fixtures__}/**',
  '**/*[._-]{test,tests,spec}.*',
  '**/{test,tests}.*',
  '**/test[_-]*.*',
  '**/*{Test,Tests,Spec,IT}.{java,kt,scala,groovy,cs,php,swift}',
  '**/*.{snap,ambr,golden,bats,feature,t}',
];
